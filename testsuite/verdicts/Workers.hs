-- Two threads build maps, and hand their sums to a third. The argument is how many each builds.
import Control.Concurrent
import Control.Monad
import qualified Data.IntMap.Strict as Map
import System.Environment

main :: IO ()
main = do
  [rounds] <- map read <$> getArgs
  box <- newEmptyMVar
  forM_ [0, 1] $ \worker -> forkOn worker $
    putMVar box $! sum [sum (Map.fromList [(key * step `mod` 10007, key + worker) | key <- [1 .. 200]])
                       | step <- [1001 .. 1000 + rounds]]
  replicateM 2 (takeMVar box) >>= print
