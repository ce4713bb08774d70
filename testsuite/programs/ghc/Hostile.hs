-- | Haskell programs that make counting hard. The first argument picks one.
module Main (main) where

import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad (forM, forM_, replicateM_)
import Data.List (isPrefixOf)
import System.Environment (getArgs)
import System.Mem (performMinorGC)
import System.Posix.Process (forkProcess, getProcessStatus)

litter :: Int -> IO ()
litter size = evaluate (sum (map (length . show) [1 .. size])) >> pure ()

onEachCapability :: Int -> IO ()
onEachCapability count = do
  setNumCapabilities count
  done <- forM [0 .. count - 1] $ \capability -> do
    finished <- newEmptyMVar
    _ <- forkOn capability (litter (300000 + capability) >> putMVar finished ())
    pure finished
  mapM_ takeMVar done

printPeakMemory :: IO ()
printPeakMemory = do
  status <- readFile "/proc/self/status"
  putStrLn (head [words line !! 1 | line <- lines status, "VmHWM" `isPrefixOf` line])

perform :: [String] -> IO ()
perform ["capabilities"] = forM_ [1, 3, 2, 4, 1] onEachCapability
perform ["collections", count] = replicateM_ (read count) performMinorGC >> printPeakMemory
perform ["fork"] = do
  litter 200000
  child <- forkProcess (litter 3000000)
  getProcessStatus True False child >>= print
  litter 200001
perform arguments = fail (unwords arguments)

main :: IO ()
main = getArgs >>= perform
