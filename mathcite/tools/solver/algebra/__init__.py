"""Operations on expressions, equations, matrices and numbers."""
