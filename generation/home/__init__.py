"""The front page and the credits."""
