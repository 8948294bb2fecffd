"""The tutor: checking, hints, grades and practice, with the library to cite and the learner to remember."""
