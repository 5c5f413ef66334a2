"""The shapes of entities, and what is measured on them. It needs numpy, so import it late."""
