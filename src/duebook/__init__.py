"""The backlog, agenda and working memory that coding agents and their people share."""
