"""The system of Song, Wang and Jiang (2011): mention detection and the link-type pre-cluster model."""
