-- | The program that most GHC tests measure. Its first argument says what it does.
module Main (main) where

import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad (forM, forever)
import qualified Data.List as List
import qualified Data.Map.Strict as Map
import System.Environment
import System.Exit
import System.IO
import System.Posix.Process (forkProcess, getProcessStatus)

-- | Builds a map that outlives many collections.
churn :: Int -> IO Int
churn size = evaluate (Map.size (List.foldl' add Map.empty [1 .. size]))
  where
    add :: Map.Map Int Int -> Int -> Map.Map Int Int
    add table n = Map.insertWith (+) (n * 7919 `mod` 1000003) n table

-- | Allocates much and keeps nothing.
litter :: Int -> IO Int
litter size = evaluate (sum (map (length . show) [1 .. size]))

together :: [IO () -> IO ThreadId] -> (Int -> IO Int) -> Int -> IO ()
together forks job size = do
  results <- forM (zip forks [size ..]) $ \(fork, own) -> do
    result <- newEmptyMVar
    _ <- fork (job own >>= putMVar result)
    pure result
  mapM takeMVar results >>= print

perform :: [String] -> IO ()
perform ["churn", size] = together [forkOn 0, forkOn 1] churn (read size)
perform ["litter", size] = together [forkOn 0, forkOn 1] litter (read size)
perform ["bound", size] = together (replicate 4 forkOS) churn (read size)
perform ["alone", size] = churn (read size) >>= print
perform ["exit"] = churn 20000 >> exitWith (ExitFailure 7)
perform ["throw"] = churn 20000 >> ioError (userError "thrown")
perform ["wait"] = churn 20000 >> putStrLn "ready" >> hFlush stdout >> forever (threadDelay 10000)
perform ["fork"] = forkProcess (churn 20000 >>= print) >>= getProcessStatus True False >>= print
perform ("echo" : arguments) = do
  getProgName >>= print
  print arguments
  getEnvironment >>= mapM_ print
  getContents >>= putStr
  exitWith (ExitFailure 3)
perform arguments = print arguments

main :: IO ()
main = getArgs >>= perform
