local n = 1500
-- 1000 clients each make n requests, which take 1 to 12 ticks and are cancelled after 8.

-- Scheduler: a run queue, and for each virtual tick its sleepers and the tasks that expire in it.
-- A cancelled task and a discarded deadline stay where they are, and are skipped.
local wrap, yield = coroutine.wrap, coroutine.yield
local ready, ready_count, spare, current = {}, 0, {}, nil
local timers, pending, now = {}, 0, 0

local function wake(task)
  ready_count = ready_count + 1
  ready[ready_count] = task
end

local function finish(task, result)
  task.done, task.result = true, result
  if task.waiter then wake(task.waiter) end
end

-- Finished coroutines are reused: creating one costs more than a small task.
local idle, idle_count = {}, 0

local function worker()
  while true do
    local task = current
    finish(task, task.body(task.a))
    idle_count = idle_count + 1
    idle[idle_count] = task.resume
    yield()
  end
end

local function spawn(body, a)
  local task = { resume = false, body = body, a = a, done = false, result = false, waiter = false }
  wake(task)
  return task
end

local function step(task)
  current = task
  if not task.resume then
    if idle_count > 0 then
      task.resume, idle_count = idle[idle_count], idle_count - 1
    else
      task.resume = wrap(worker)
    end
  end
  task.resume()
end

local function bucket_after(ticks)
  local bucket = timers[now + ticks]
  if not bucket then
    bucket = { sleepers = { count = 0 }, deadlines = { count = 0 } }
    timers[now + ticks], pending = bucket, pending + 1
  end
  return bucket
end

local function append(list, task)
  local count = list.count + 1
  list[count], list.count = task, count
end

local function await(task)
  if not task.done then
    task.waiter = current
    yield()
  end
  return task.result
end

local function sleep(ticks)
  append(bucket_after(ticks).sleepers, current)
  yield()
end

-- Gives false if the task expired.
local function timeout(task, ticks)
  append(bucket_after(ticks).deadlines, task)
  return await(task)
end

local function drain()
  while ready_count > 0 do
    local batch, count = ready, ready_count
    ready, ready_count, spare = spare, 0, batch
    for i = 1, count do
      local task = batch[i]
      batch[i] = false
      step(task)
    end
  end
end

local function run(main)
  spawn(main)
  drain()
  while pending > 0 do
    now = now + 1
    local bucket = timers[now]
    if bucket then
      timers[now], pending = nil, pending - 1
      local sleepers, deadlines = bucket.sleepers, bucket.deadlines
      for i = 1, sleepers.count do
        if not sleepers[i].done then step(sleepers[i]) end
      end
      drain()
      for i = 1, deadlines.count do
        if not deadlines[i].done then finish(deadlines[i], false) end
      end
      drain()
    end
  end
end

-- Program.
local served = 0

local function request(ticks)
  sleep(ticks)
  served = served + 1
  return ticks
end

local function client(id)
  local total = 0
  for round = 0, n - 1 do
    local ticks = (id + round * (id % 7 + 1)) % 12 + 1
    total = total + (timeout(spawn(request, ticks), 8) or 100)
  end
  return total
end

run(function()
  local clients = {}
  for id = 0, 999 do clients[id + 1] = spawn(client, id) end
  local total = 0
  for i = 1, #clients do total = total + await(clients[i]) end
  print(string.format("%d %d", total, served))
end)
