"""The textbook ILP, with every triangle written out: its model, its backends and its export."""
