"""Works out where things go, as ops: in the clear, in patterns, in line, flush and facing."""
