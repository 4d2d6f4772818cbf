"""Memory-based learning: IB1, by our own code or by TiMBL."""
