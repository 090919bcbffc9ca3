// vm.h: the target family `vm`, whose artifacts are core IR just as expansion leaves it.
#ifndef LOOMC_VM_VM_H
#define LOOMC_VM_VM_H

#include "target/target.h"

enum { VM_MAX_INVOCATIONS = 1024 };

extern const Target vm_target;

#endif
