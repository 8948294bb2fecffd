"""Operations on functions."""
