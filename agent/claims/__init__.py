"""What every engine does with claims: triage, the caller's own claims, marks and directives."""
