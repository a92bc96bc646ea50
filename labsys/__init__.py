"""The site: settings, commands, home page, reports and demo."""
