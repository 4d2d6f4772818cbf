"""The public results that print themselves, and the functions that return them: thin fronts of the layers below."""
