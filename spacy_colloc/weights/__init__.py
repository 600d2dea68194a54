"""The bundled models and their versioned format."""
