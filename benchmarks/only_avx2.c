// Hide AVX-512, VNNI and AMX from one process, so that every library in it chooses AVX2.
//
// Linux on x86-64 only, where /proc/cpuinfo lists cpuid_fault. docs/benchmarks.md has the command.
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { CPUID = 0xa20f, EXTENDED_FEATURES = 7 };
// The bits of those features, in that leaf's registers.
static const unsigned IN_EBX = 0xdc230000, IN_ECX = 0x00005842, IN_EDX = 0x03c0010c;

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer_cpuid(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code != SI_KERNEL || *(unsigned short *)registers[REG_RIP] != CPUID) {
        signal(number, SIG_DFL);  // A real fault, which now happens again.
        return;
    }
    unsigned leaf = registers[REG_RAX], part = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, part, a, b, c, d);
    allow_cpuid(0);
    if (leaf == EXTENDED_FEATURES && part == 0) b &= ~IN_EBX, c &= ~IN_ECX, d &= ~IN_EDX;
    if (leaf == EXTENDED_FEATURES && part == 1) a = b = c = d = 0;
    registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void trap_cpuid(void) {
    struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGSEGV, &action, NULL) || allow_cpuid(0)) {
        perror("This machine cannot hide its processor's features");
        exit(1);
    }
}
