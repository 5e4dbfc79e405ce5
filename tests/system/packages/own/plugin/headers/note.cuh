#define KERNEL_NOTE "first edition"
