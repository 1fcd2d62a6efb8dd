"""Looks up what every kind needs: repositories, environments, teams and users. It only reads."""
