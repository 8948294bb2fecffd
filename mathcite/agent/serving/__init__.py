"""One library shared among many users: who may do what, and the work that goes on in the background."""
