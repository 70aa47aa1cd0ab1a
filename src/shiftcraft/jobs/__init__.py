"""What each stage of the workflow runs."""
