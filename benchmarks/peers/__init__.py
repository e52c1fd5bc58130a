"""Other tools, called as their documentation shows. Each is imported only where it runs."""
