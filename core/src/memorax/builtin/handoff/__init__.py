"""One live note per unfinished task, with which the next session on its branch begins."""
