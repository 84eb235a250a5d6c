"""Case, dialect and operator files: models, loading and errors."""
