"""What is claimed. Users import `besovcheck.properties`."""
