-- For wrk: posts the bodies in a file, one to a line, in turn, and prints the outcome.

local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  requests, sent, refused, others = {}, 0, 0, 0
  for body in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, nil, body))
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status)
  if status == 503 then
    refused = refused + 1
  elseif status ~= 200 then
    others = others + 1
  end
end

function done(summary, latency)
  local errors, thread = summary.errors, threads[1]
  print(string.format(
    '{"requests": %d, "seconds": %f, "p99": %f, "refused": %d, "failed": %d}',
    summary.requests,
    summary.duration / 1e6,
    latency:percentile(99) / 1e3,
    thread:get("refused"),
    thread:get("others") + errors.connect + errors.read + errors.write + errors.timeout
  ))
end
