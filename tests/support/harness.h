// What every regression test includes.
#pragma once

#include "support/opencl.h"

#include <gtest/gtest.h>
