"""Who the caller is: accounts, passwords and sessions."""
