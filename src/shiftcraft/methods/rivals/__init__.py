"""Other authors' methods. Each file is read and run just as a user's own is."""
