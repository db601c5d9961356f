int count_up(void);
int count_down(void);
