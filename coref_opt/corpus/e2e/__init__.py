"""The jsonlines format of e2e-coref and its successors."""
