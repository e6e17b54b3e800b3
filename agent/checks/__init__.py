"""What is asked of a document beside its evidence: consistency, freshness, profiles and the pre-flight."""
