"""The clusters of outside systems, matched to problems so that they can be priced and scored."""
