# The preloaded hosts that need their runtime's headers. The others are always built.

ifeq ($(WithBoehm),YES)
  PRELOAD_EXTRA_SOURCES += rts/hosts/boehm/hooks.c
  HOST_FLAGS += $(shell $(PKG_CONFIG) --cflags bdw-gc)
else
  PRELOAD_LEFT_OUT += rts/hosts/boehm/preloaded.c
endif

JDK ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
.PHONY: jvm-host
all: jvm-host
ifneq ($(wildcard $(JDK)/include/jvmti.h),)
  HOST_FLAGS += -isystem $(JDK)/include -isystem $(JDK)/include/linux
else
  PRELOAD_LEFT_OUT += rts/hosts/jvm/preloaded.c
jvm-host:
	@echo 'papirts: the JVM host is left out; it needs a JDK (Debian: default-jdk-headless)'
endif
