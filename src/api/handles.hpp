#pragma once

#include <atomic>
#include <memory>

#include "api/schedule_cache.hpp"
#include "device/device.hpp"
#include "dispatch/queue.hpp"

// What the opaque handles of the C interface point to.

struct temper_queue {
  temper::impl::Queue queue;
  std::atomic<temper::impl::MathMode> mode = temper::impl::MathMode::standard;
  temper::impl::api::ScheduleCache schedules = {};
};

struct temper_buffer {
  temper::impl::Buffer buffer;
};

struct temper_host_buffer {
  std::shared_ptr<temper::impl::Device> device;  ///< Keeps the memory's context alive.
  std::unique_ptr<temper::impl::HostMemory> memory;
};

struct temper_event {
  std::unique_ptr<temper::impl::Event> event;
};
