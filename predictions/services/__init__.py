"""The services that manage and query models. Each function checks the user's permission."""
