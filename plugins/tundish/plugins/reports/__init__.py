"""Reports: each presents the result of one job, on the page and charts they all share."""
