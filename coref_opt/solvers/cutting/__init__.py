"""The ILP over one graph, solved by branch and cut: rows are added only when they are violated."""
