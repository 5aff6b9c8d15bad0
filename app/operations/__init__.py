"""What an operator needs: backups, diagnosis and metrics."""
