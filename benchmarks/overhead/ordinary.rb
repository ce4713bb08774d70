# Builds and groups records; prints its result, then its minor and major collections and their milliseconds.
total = (0...8).sum do |seed|
  records = Array.new(40_000) { |n| { id: n + seed, name: "item #{n}", tags: [n % 7, n % 11] } }
  records.group_by { |record| record[:tags] }.size
end
puts total
puts GC.stat.values_at(:minor_gc_count, :major_gc_count, :time).join(" ")
