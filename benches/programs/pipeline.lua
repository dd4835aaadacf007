local n = 2500000
-- Sends n numbers through eight stages, which are joined by channels that buffer four.

-- Scheduler: a run queue.
local wrap, yield = coroutine.wrap, coroutine.yield
local ready, ready_count, current = {}, 0, nil

local function wake(task, value)
  task.value = value
  ready_count = ready_count + 1
  ready[ready_count] = task
end

local function spawn(body, a, b, c)
  wake({ resume = wrap(function() body(a, b, c) end), value = false, next = false }, false)
end

local function run(main)
  spawn(main)
  local spare = {}
  while ready_count > 0 do
    local batch, count = ready, ready_count
    ready, ready_count, spare = spare, 0, batch
    for i = 1, count do
      current = batch[i]
      current.resume(current.value)
    end
  end
end

-- Channels: a ring buffer, and queues of waiting tasks. Receiving gives false once closed.
local function enqueue(queue)
  if queue.first then queue.last.next = current else queue.first = current end
  queue.last = current
end

local function dequeue(queue)
  local task = queue.first
  queue.first, task.next = task.next, false
  return task
end

local function channel(capacity)
  return {
    capacity = capacity, buffer = {}, first = 0, count = 0, closed = false,
    senders = { first = false, last = false }, receivers = { first = false, last = false },
  }
end

local function send(self, value)
  if self.receivers.first then
    wake(dequeue(self.receivers), value)
  elseif self.count < self.capacity then
    self.buffer[(self.first + self.count) % self.capacity + 1] = value
    self.count = self.count + 1
  else
    current.value = value
    enqueue(self.senders)
    yield()
  end
end

local function recv(self)
  if self.count == 0 then
    if self.closed then return false end
    enqueue(self.receivers)
    return yield()
  end
  local slot = self.first + 1
  local value = self.buffer[slot]
  if self.senders.first then
    local sender = dequeue(self.senders)
    self.buffer[slot] = sender.value
    wake(sender, false)
  else
    self.count = self.count - 1
  end
  self.first = slot % self.capacity
  return value
end

local function close(self)
  self.closed = true
  while self.receivers.first do wake(dequeue(self.receivers), false) end
end

-- Program.
local function produce(output)
  for item = 0, n - 1 do send(output, item) end
  close(output)
end

local function stage(id, input, output)
  for item in recv, input do
    if not item then break end
    send(output, (item * 3 + id) % 1000003)
  end
  close(output)
end

run(function()
  local last = channel(4)
  spawn(produce, last)
  for id = 0, 7 do
    local output = channel(4)
    spawn(stage, id, last, output)
    last = output
  end
  local total = 0
  for item in recv, last do
    if not item then break end
    total = total + item
  end
  print(string.format("%d", total))
end)
