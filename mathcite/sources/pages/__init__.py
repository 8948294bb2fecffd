"""Formats that are pages or pictures, whose formulas have to be rebuilt or recognised."""
