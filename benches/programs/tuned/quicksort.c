// Sorts random numbers with quicksort, leaving short ranges to insertion sort.

int numbers[400000];

void swap(int a[], int i, int j) {
    int saved = a[i];
    a[i] = a[j];
    a[j] = saved;
}

void insertion_sort(int a[], int low, int high) {
    for (int i = low + 1; i <= high; i++) {
        int value = a[i];
        int j = i - 1;
        while (j >= low && a[j] > value) {
            a[j + 1] = a[j];
            j--;
        }
        a[j + 1] = value;
    }
}

void quicksort(int a[], int low, int high) {
    if (high - low < 12) {
        insertion_sort(a, low, high);
        return;
    }
    int pivot = a[low + (high - low) / 2];
    int left = low;
    int right = high;
    while (left <= right) {
        while (a[left] < pivot) left++;
        while (a[right] > pivot) right--;
        if (left <= right) {
            swap(a, left, right);
            left++;
            right--;
        }
    }
    quicksort(a, low, right);
    quicksort(a, left, high);
}

int bench(int seed) {
    const int count = 400000;
    for (int i = 0; i < count; i++) {
        seed = seed * 1103515245 + 12345;
        numbers[i] = (seed >> 8) & 0xfffff;
    }
    quicksort(numbers, 0, count - 1);

    int checksum = 0;
    for (int i = 0; i < count; i++) checksum = checksum * 31 + numbers[i];
    return checksum;
}
