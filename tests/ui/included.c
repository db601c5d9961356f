int total;
int get(void) { return totl; }
