"""Tables and pages made from the candidates."""
