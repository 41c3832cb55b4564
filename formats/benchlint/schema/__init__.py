"""The types that a declaration's schemas are made of. Each comes with its role, its rule and its safe fix."""
