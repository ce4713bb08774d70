-- Builds a map again and again. The argument is how often.
import qualified Data.IntMap.Strict as Map
import System.Environment

main :: IO ()
main = do
  [rounds] <- map read <$> getArgs
  print (sum [sum (Map.fromList [(key * step `mod` 10007, key) | key <- [1 .. 200]]) | step <- [1001 .. 1000 + rounds]])
