"""The organisation's document system (OA)."""
