"""Check and encode what users bring. Nothing here decides a level, or imports a stage."""
