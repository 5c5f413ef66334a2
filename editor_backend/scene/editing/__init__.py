"""The ops, and the checked primitives that they are made of."""
