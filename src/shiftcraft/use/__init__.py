"""Using finished models: ours to predict, and anyone's to audit."""
