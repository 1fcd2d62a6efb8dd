"""`doctor`: finds out, by reading alone, whether the operator would work on an organisation.

It knows no kind. What is needed, and what is sampled, follow from the registry.
"""
