"""What an operator tree comes to: as a number, a rational function, a SymPy object, and where it is defined."""
