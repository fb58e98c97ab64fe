"""From rules or arrays to the flat storage."""
