"""Other notations and libraries, in and out."""
